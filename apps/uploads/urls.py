from django.urls import path

from apps.uploads import views

app_name = "uploads"

urlpatterns = [
    path("uploads/<int:pk>/", views.review, name="review"),
    path("uploads/<int:pk>/discard/", views.discard, name="discard"),
    path("upload/<slug:slug>/<int:target_id>/", views.start, name="start"),
    path("upload/<slug:slug>/<int:target_id>/templates/<slug:name>/", views.template, name="template"),
    path(
        "upload/<slug:slug>/<int:target_id>/mappings/<int:pk>/delete/",
        views.delete_mapping,
        name="delete-mapping",
    ),
]
