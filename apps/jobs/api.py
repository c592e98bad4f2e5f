from drf_spectacular.utils import extend_schema
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.jobs.actions import cancel_job
from apps.jobs.models import Job
from apps.projects.scoping import ScopedSerializer, ScopedViewSet


class JobSerializer(ScopedSerializer[Job]):
    class Meta:
        model = Job
        fields = read_only_fields = [
            "id",
            "project",
            "title",
            "queue",
            "state",
            "progress",
            "step",
            "error",
            "problems",
            "result_id",
            "result_url",
            "created_by",
            "created_at",
            "started_at",
            "ended_at",
        ]


class JobViewSet(ScopedViewSet[Job]):
    """Poll a job until its state is `done`, `failed` (on its input), `crashed` or `cancelled`."""

    queryset = Job.objects.select_related("created_by")
    serializer_class = JobSerializer

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def cancel(self, request: Request, pk: str) -> Response:
        """Stops the job. One that has already ended stays as it is."""
        job = self.get_object()
        cancel_job(job)
        return Response(self.get_serializer(job).data)
