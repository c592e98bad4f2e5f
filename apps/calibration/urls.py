from django.urls import path

from apps.calibration import views
from apps.calibration.models import Calibration, Exploration, Pilot

app_name = "calibration"

pilot, calibration, exploration = ({"model": model} for model in (Pilot, Calibration, Exploration))

urlpatterns = [
    path("banks/<int:pk>/calibration/", views.pilot_list, name="list"),
    path("pilots/<int:pk>/calibrate/", views.calibrate, name="calibrate"),
    path("pilots/<int:pk>/explore/", views.explore, name="explore"),
    path("pilots/<int:pk>/download/", views.download_pilot, name="download-pilot"),
    path("pilots/<int:pk>/delete/", views.delete, pilot, name="delete-pilot"),
    path("calibrations/<int:pk>/", views.calibration_detail, name="calibration"),
    path("calibrations/<int:pk>/review/", views.review, name="review"),
    path(
        "calibrations/<int:pk>/tables/<slug:table>/",
        views.download_table,
        calibration,
        name="calibration-table",
    ),
    path("calibrations/<int:pk>/delete/", views.delete, calibration, name="delete-calibration"),
    path("explorations/<int:pk>/", views.exploration_detail, name="exploration"),
    path(
        "explorations/<int:pk>/tables/<slug:table>/",
        views.download_table,
        exploration,
        name="exploration-table",
    ),
    path("explorations/<int:pk>/delete/", views.delete, exploration, name="delete-exploration"),
]
