from django.urls import path

from apps.jobs import views

app_name = "jobs"

urlpatterns = [
    path("projects/<int:project_id>/jobs/", views.job_list, name="list"),
    path("jobs/<int:pk>/", views.detail, name="detail"),
    path("jobs/<int:pk>/progress/", views.progress, name="progress"),
    path("jobs/<int:pk>/cancel/", views.cancel, name="cancel"),
]
