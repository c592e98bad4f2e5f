from django.urls import path

from apps.projects import views

app_name = "projects"

urlpatterns = [
    path("", views.project_list, name="list"),
    path("projects/new/", views.create, name="create"),
    path("projects/<int:project_id>/settings/", views.edit, name="edit"),
    path("projects/<int:project_id>/delete/", views.delete, name="delete"),
    path("projects/<int:project_id>/members/", views.members, name="members"),
    path("members/<int:pk>/role/", views.change_role, name="change-role"),
    path("members/<int:pk>/remove/", views.remove_member, name="remove-member"),
]
