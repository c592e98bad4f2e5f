from django.urls import path

from apps.calibration.models import Pilot
from apps.comparisons import dashboard, views
from apps.comparisons.models import ParameterTable, RatingSet

app_name = "comparisons"

urlpatterns = [
    path("projects/<int:project_id>/comparisons/", views.comparison_list, name="list"),
    path("projects/<int:project_id>/comparisons/new/", views.new, name="new"),
    path("rating-sets/<int:pk>/", views.scale, {"model": RatingSet}, name="scale"),
    path("rating-sets/<int:pk>/delete/", views.delete_data, {"model": RatingSet}, name="delete-rating-set"),
    path("pilots/<int:pk>/compare/", views.scale, {"model": Pilot}, name="pilot"),
    path("response-sets/<int:pk>/compare/", views.blocks, name="blocks"),
    path("parameter-tables/<int:pk>/", views.tables, name="tables"),
    path(
        "parameter-tables/<int:pk>/delete/", views.delete_data, {"model": ParameterTable}, name="delete-table"
    ),
    path("fits/<int:pk>/in-use/", views.impact, name="impact"),
    path("comparisons/<int:pk>/", dashboard.detail, name="detail"),
    path("comparisons/<int:pk>/download/", views.download, name="download"),
    path("comparisons/<int:pk>/delete/", views.delete, name="delete"),
]
