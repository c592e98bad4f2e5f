"""The routes under /api/v1/."""

from django.urls import path
from drf_spectacular.views import SpectacularAPIView, SpectacularSwaggerSplitView
from rest_framework.routers import DefaultRouter

from apps.assembly.api import CurveViewSet, FormViewSet
from apps.calibration.api import CalibrationViewSet, ExplorationViewSet, PilotViewSet
from apps.comparisons.api import ComparisonViewSet, ParameterTableViewSet, RatingSetViewSet
from apps.fitting.api import FitViewSet
from apps.items.api import BankViewSet, ContextViewSet, StatementViewSet
from apps.jobs.api import JobViewSet
from apps.projects.api import MemberViewSet, ProjectViewSet
from apps.responses.api import ResponseSetViewSet
from apps.scoring.api import KeyViewSet, ScoreSetViewSet
from apps.uploads.api import MappingViewSet, UploadViewSet

app_name = "api"

router = DefaultRouter()
router.include_format_suffixes = False
router.register("projects", ProjectViewSet)
router.register("members", MemberViewSet)
router.register("jobs", JobViewSet)
router.register("uploads", UploadViewSet)
router.register("mappings", MappingViewSet)
router.register("banks", BankViewSet)
router.register("statements", StatementViewSet)
router.register("desirability-contexts", ContextViewSet)
router.register("pilots", PilotViewSet)
router.register("calibrations", CalibrationViewSet)
router.register("explorations", ExplorationViewSet)
router.register("forms", FormViewSet)
router.register("decision-charts", CurveViewSet)
router.register("response-sets", ResponseSetViewSet)
router.register("fits", FitViewSet)
router.register("keys", KeyViewSet)
router.register("score-sets", ScoreSetViewSet)
router.register("rating-sets", RatingSetViewSet)
router.register("parameter-tables", ParameterTableViewSet)
router.register("comparisons", ComparisonViewSet)

urlpatterns = [
    path("schema/", SpectacularAPIView.as_view(), name="schema"),
    # The split view keeps its script out of the page, as the content security policy requires.
    path("docs/", SpectacularSwaggerSplitView.as_view(url_name="api:schema"), name="docs"),
    *router.urls,
]
