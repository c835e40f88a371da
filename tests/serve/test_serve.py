import asyncio
import http.client
import json

import pytest
from mcp import Client, StdioServerParameters
from support import KILN, skill_md


@pytest.fixture
def get(repo):
    repo.put({KILN: skill_md(), "secret.txt": "hunter2"})
    with repo.start("guard", "skills", "serve", "--port", "0") as server:
        address = server.stderr.readline().decode().partition("http://")[2].strip()
        assert address.startswith("127.0.0.1:")

        def request(path, method="GET", **headers):
            connection = http.client.HTTPConnection(address, timeout=30)
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            return response.status, response.read().decode()

        yield request
        server.terminate()


def test_http(repo, get):
    assert json.loads(get("/health")[1])["status"] == "ok"
    assert [hit["skill_id"] for hit in json.loads(get("/search?q=kiln+firing")[1])] == ["kiln"]
    assert [each["skill_id"] for each in json.loads(get("/graveyard?min_searches=1")[1])] == ["kiln"]
    assert get("/fetch?id=kiln") == (200, skill_md())
    assert json.loads(get("/stats")[1])["states"]["ACTIVE"] == 1
    repo.put({KILN: skill_md(description="Changed.")})
    assert get("/fetch?id=kiln")[0] == 409
    repo.guard("skills", "index")
    assert "Changed" in get("/fetch?id=kiln")[1]


def test_http_refuses_what_it_should(get):
    assert [get(path)[0] for path in ("/search", "/search?q=a&top=0", "/fetch?id=secret.txt", "/fetch?id=%00/")] == [
        400,
        400,
        404,
        404,
    ]
    assert get("/fetch?id=kiln", "POST")[0] == 405
    for headers in ({"Host": "example.com"}, {"Host": "localhost.example.com"}, {"Sec-Fetch-Site": "cross-site"}):
        assert get("/fetch?id=kiln", **headers)[0] == 403


def test_mcp_with_the_sdks_client(repo):
    repo.put({KILN: skill_md(), "secret.txt": "hunter2"})

    async def session():
        server = StdioServerParameters(command="guard", args=["skills", "mcp"], cwd=repo.root, env=repo.env)
        async with Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert names == {"skill_search", "skill_fetch", "skill_index", "skill_stats", "skill_graveyard"}
            found = await client.call_tool("skill_search", {"query": "firing"})
            assert json.loads(found.content[0].text)["skill_id"] == "kiln"
            assert "kiln" in (await client.call_tool("skill_graveyard", {"min_searches": 1})).content[0].text
            assert (await client.call_tool("skill_fetch", {"skill_id": "kiln"})).content[0].text == skill_md()
            refused = await client.call_tool("skill_fetch", {"skill_id": "secret.txt"})
            assert refused.is_error and "no skill is named" in refused.content[0].text
            assert json.loads((await client.call_tool("skill_stats", {})).content[0].text)["events"]["FETCHED"] == 1

    asyncio.run(session())
