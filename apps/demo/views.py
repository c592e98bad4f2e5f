from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from apps.demo.actions import start_demo
from apps.projects.access import UserRequest


@require_POST
def create(request: UserRequest) -> HttpResponse:
    return redirect(start_demo(request.user))
