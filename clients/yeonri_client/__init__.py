"""Clients for a Yeonri gateway. They return the library's result types, and import only grpcio and protobuf."""

from yeonri_client.client import AsyncClient, Client
from yeonri_client.connections import ServerError

__all__ = ["AsyncClient", "Client", "ServerError"]
