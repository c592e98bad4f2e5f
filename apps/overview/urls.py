from django.urls import path

from apps.overview import views

app_name = "overview"

urlpatterns = [path("projects/<int:project_id>/", views.home, name="home")]
