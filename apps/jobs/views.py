from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from apps.jobs.actions import cancel_job
from apps.jobs.models import Job
from apps.projects.access import UserRequest, get_object, get_project
from apps.projects.models import Role
from apps.web.paging import page_of


def job_list(request: UserRequest, project_id: int) -> HttpResponse:
    jobs = Job.objects.filter(project=get_project(request, project_id)).select_related("created_by")
    page = page_of(request, jobs.defer("arguments", "problems"))
    return render(request, "jobs/list.html", {"page": page, "live": any(job.active for job in page)})


def detail(request: UserRequest, pk: int) -> HttpResponse:
    job = get_object(request, Job, pk)
    if job.done and job.result_url:
        return redirect(job.result_url)
    return render(request, "jobs/detail.html", {"job": job})


def progress(request: UserRequest, pk: int) -> HttpResponse:
    """Polled by htmx. Once the job has ended, the page that shows it loads again."""
    job = get_object(request, Job, pk)
    if not job.active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    return render(request, "jobs/meter.html", {"job": job})


@require_POST
def cancel(request: UserRequest, pk: int) -> HttpResponse:
    job = get_object(request, Job, pk, Role.EDITOR)
    cancel_job(job)
    return redirect(job)
