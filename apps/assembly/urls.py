from django.urls import path

from apps.assembly import curve_views, edit_views, request_views, views

app_name = "assembly"

urlpatterns = [
    path("projects/<int:project_id>/forms/", views.form_list, name="list"),
    path("projects/<int:project_id>/forms/assemble/", request_views.assemble, name="assemble"),
    path("projects/<int:project_id>/forms/compare/", views.compare, name="compare"),
    path("forms/<int:pk>/", views.overview, name="form"),
    path("forms/<int:pk>/statements/", views.statements, name="statements"),
    path("forms/<int:pk>/preview/", views.preview, name="preview"),
    path("forms/<int:pk>/questionnaire/", views.questionnaire, name="questionnaire"),
    path("forms/<int:pk>/download/", views.download, name="download"),
    path("forms/<int:pk>/edit/", edit_views.edit, name="edit"),
    path("forms/<int:pk>/rename/", views.rename, name="rename"),
    path("forms/<int:pk>/delete/", views.delete, name="delete"),
    path("projects/<int:project_id>/decision-charts/", curve_views.curve_list, name="curves"),
    path("projects/<int:project_id>/decision-charts/new/", request_views.new_curve, name="new-curve"),
    path("decision-charts/<int:pk>/", curve_views.detail, name="curve"),
    path("decision-charts/<int:pk>/download/", curve_views.download, name="download-curve"),
    path("decision-charts/<int:pk>/delete/", curve_views.delete, name="delete-curve"),
    path("decision-charts/points/<int:pk>/keep/", curve_views.keep, name="keep"),
]
