from django.urls import path

from apps.items import context_views, views

app_name = "items"

urlpatterns = [
    path("projects/<int:project_id>/banks/", views.bank_list, name="list"),
    path("banks/<int:pk>/", views.statements, name="statements"),
    path("banks/<int:pk>/traits/", views.traits, name="traits"),
    path("banks/<int:pk>/download/", views.download_bank, name="download"),
    path("banks/<int:pk>/correlations/", views.download_correlations, name="download-correlations"),
    path("banks/<int:pk>/rename/", views.rename_bank, name="rename"),
    path("banks/<int:pk>/delete/", views.delete_bank, name="delete"),
    path("banks/<int:pk>/statements/new/", views.add_statement, name="add-statement"),
    path("statements/<int:pk>/", views.edit_statement, name="edit-statement"),
    path("statements/<int:pk>/delete/", views.delete_statement, name="delete-statement"),
    path("banks/<int:pk>/desirability/", context_views.context_list, name="contexts"),
    path("desirability/<int:pk>/", context_views.context_detail, name="context"),
    path("desirability/<int:pk>/use/", context_views.use_context, name="use-context"),
    path("desirability/<int:pk>/ratings/", context_views.download_ratings, name="download-ratings"),
    path("desirability/<int:pk>/means/", context_views.download_means, name="download-means"),
    path("desirability/<int:pk>/agreement/", context_views.download_agreement, name="download-agreement"),
    path("desirability/<int:pk>/delete/", context_views.delete_context, name="delete-context"),
]
