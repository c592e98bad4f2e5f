from django.urls import path

from apps.fitting import views

app_name = "fitting"

urlpatterns = [
    path("projects/<int:project_id>/fits/", views.fit_list, name="list"),
    path("projects/<int:project_id>/fits/new/", views.start, name="start"),
    path("fits/<int:pk>/", views.overview, name="overview"),
    path("fits/<int:pk>/rename/", views.rename, name="rename"),
    path("fits/<int:pk>/delete/", views.delete, name="delete"),
]
