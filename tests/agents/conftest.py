import pytest


@pytest.fixture
def serve():
    from tests.agents.server import Server

    servers = []

    def start(provider="openai"):
        servers.append(Server(provider))
        return servers[-1]

    yield start
    for each in servers:
        each.shutdown()
        each.server_close()


@pytest.fixture(params=["openai", "anthropic"])
def each_server(request, serve):
    return serve(request.param)


@pytest.fixture
def server(serve):
    return serve()
