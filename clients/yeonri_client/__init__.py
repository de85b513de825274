"""Clients for a Yeonri gateway. They return the library's result types, and import only grpcio and protobuf."""

from yeonri_client.channels import ServerError
from yeonri_client.client import AsyncClient, Client

__all__ = ["AsyncClient", "Client", "ServerError"]
