"""What can be known of deploy/ without Docker or a cluster: its files agree with each other and with hardwon."""

import base64
import json
import os
import re
import ssl
import subprocess
import sys
import tomllib
from pathlib import Path, PurePosixPath
from urllib.parse import urlsplit

import pytest
from ruamel.yaml import YAML

from hardwon.config import Config
from hardwon.interfaces.cli.server import PORT
from hardwon.interfaces.http.middleware import PROBES
from hardwon.interfaces.http.settings import server_settings
from hardwon.store.storage import StorageSettings

ROOT = Path(__file__).parents[2]
DEPLOY, KUBERNETES = ROOT / "deploy", ROOT / "deploy/kubernetes"
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
DOCKERFILE = (DEPLOY / "Dockerfile").read_text(encoding="utf-8")
IMAGE_HOME = re.search(r"MEM_HOME=(/\S+)", DOCKERFILE)[1]
SAFE_VOLUMES = {"name", "configMap", "secret", "persistentVolumeClaim", "emptyDir"}

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="they run deploy's shell scripts")


def documents(*paths):
    return [each for path in paths for each in YAML(typ="safe").load_all(path)]


(COMPOSE,), (KUSTOMIZATION,) = documents(DEPLOY / "compose.yaml"), documents(KUBERNETES / "kustomization.yaml")
OBJECTS = documents(*(KUBERNETES / name for name in KUSTOMIZATION["resources"]))


def named(kind, objects=OBJECTS):
    return {each["metadata"]["name"]: each for each in objects if each["kind"] == kind}


def everywhere(tree, wanted):
    """The value of each key that matches, at any depth."""
    for key, value in tree.items() if isinstance(tree, dict) else enumerate(tree) if isinstance(tree, list) else ():
        if re.fullmatch(wanted, str(key)):
            yield value
        yield from everywhere(value, wanted)


def pod(name):
    return named("StatefulSet")[name]["spec"]["template"]["spec"]


@pytest.fixture(scope="module")
def secrets():
    """Those that secrets.sh prints, and those that CloudNativePG makes for a cluster."""
    printed = subprocess.run(["bash", KUBERNETES / "secrets.sh"], input=b"a b\n", capture_output=True, check=True)
    made = {name: each["data"] for name, each in named("Secret", documents(printed.stdout)).items()}
    made = {name: {key: base64.b64decode(value) for key, value in data.items()} for name, data in made.items()}
    for cluster in named("Cluster"):
        made |= {f"{cluster}-app": {"username": b"", "password": b""}, f"{cluster}-ca": {"ca.crt": b"", "ca.key": b""}}
    return made


def mounted(name, secrets):
    """The files that Secrets and ConfigMaps put into a pod, by path."""
    maps = {
        each["name"]: {Path(file).name: (KUBERNETES / file).read_bytes() for file in each["files"]}
        for each in KUSTOMIZATION["configMapGenerator"]
    }
    volumes = {claim["metadata"]["name"]: {} for claim in named("StatefulSet")[name]["spec"]["volumeClaimTemplates"]}
    for volume in pod(name)["volumes"]:
        held = maps[volume["configMap"]["name"]] if "configMap" in volume else {}
        if secret := volume.get("secret"):
            held = secrets[secret["secretName"]]
            held = {item["path"]: held[item["key"]] for item in secret["items"]} if "items" in secret else held
        volumes[volume["name"]] = held
    files = {}
    for mount in pod(name)["containers"][0]["volumeMounts"]:
        held, path = volumes[mount["name"]], mount["mountPath"]
        files |= {path: held[mount["subPath"]]} if "subPath" in mount else {f"{path}/{k}": v for k, v in held.items()}
    return files


def loaded(home, content):
    home.mkdir(exist_ok=True)
    (home / "config.yaml").write_bytes(content)
    config = Config(home)
    config.section("storage", StorageSettings)
    return {"storage": config.raw("storage"), "server": config.raw("server")}, server_settings(config)


def test_the_image_is_built_from_files_and_extras_that_exist():
    sent = re.findall(r"^!(.*)", (ROOT / ".dockerignore").read_text(encoding="utf-8"), re.M)
    assert [name for name in sent if not (ROOT / name).exists()] == []
    assert {"pyproject.toml", "requirements.lock", PROJECT["readme"], *PROJECT["license-files"]} <= set(sent)
    assert set(re.search(r'"\.\[(.*)\]"', DOCKERFILE)[1].split(",")) <= PROJECT["optional-dependencies"].keys()
    assert f"EXPOSE {PORT}\n" in DOCKERFILE
    assert f"USER {pod('hardwon')['securityContext']['runAsUser']}:" in DOCKERFILE
    assert COMPOSE["services"]["server"]["image"] == f"hardwon:{PROJECT['version']}"
    assert KUSTOMIZATION["images"][0]["newTag"] == PROJECT["version"]


def test_composes_config_loads_and_names_its_services_and_variables(home):
    services = COMPOSE["services"]
    config, _ = loaded(home, (DEPLOY / "compose.config.yaml").read_bytes())
    assert set(everywhere(config, ".*_env")) == services["server"]["environment"].keys()
    assert {urlsplit(url).hostname for url in everywhere(config, "url")} == services["server"]["depends_on"].keys()
    assert (
        urlsplit(config["storage"]["postgres"]["url"]).username == services["postgres"]["environment"]["POSTGRES_USER"]
    )
    assert list(everywhere(services, "ports")) == [[f"127.0.0.1:{PORT}:{PORT}"]]
    assert all(COMPOSE["networks"][network]["internal"] for network in services["opensearch"]["networks"])
    assert f"home:{IMAGE_HOME}" in services["server"]["volumes"]


def test_composes_entrypoint_seeds_the_config_once_and_keeps_new_tokens(home, tmp_path):
    server, seed = COMPOSE["services"]["server"], tmp_path / "seed.yaml"
    (inside,) = [volume.split(":")[1] for volume in server["volumes"] if volume.startswith("./compose.config.yaml:")]
    entrypoint = [word.replace("$$", "$").replace(inside, str(seed)) for word in server["entrypoint"]]
    seed.write_text("# seeded\n", encoding="utf-8")
    home.mkdir()
    variables = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    subprocess.run([*entrypoint, "token", "create", "alice", "--admin", "*"], env=variables, check=True)
    listed = subprocess.check_output([*entrypoint, "token", "list", "--json"], env=variables)
    assert [(token["name"], token["admin"]) for token in json.loads(listed)["tokens"]] == [("alice", ["*"])]
    assert "# seeded" in (home / "config.yaml").read_text(encoding="utf-8")


def test_the_replicas_config_loads_and_all_that_it_names_is_there(home, secrets):
    files, (server,) = mounted("hardwon", secrets), pod("hardwon")["containers"]
    config, settings = loaded(home, files[f"{IMAGE_HOME}/config.yaml"])
    assert settings.has_sign_in  # Without it the server listens on loopback only.
    assert set(everywhere(config, ".*_env")) == {variable["name"] for variable in server["env"]}
    postgres, opensearch = (urlsplit(config["storage"][name]["url"]) for name in ("postgres", "opensearch"))
    assert {*everywhere(config, ".*_file"), postgres.query.partition("sslrootcert=")[2]} <= files.keys()
    assert not [path for path in files if path.endswith(".key")]

    assert opensearch.port in everywhere(named("Service")[opensearch.hostname], "port")
    (database,) = [each["spec"] for each in named("Database").values()]
    initdb = named("Cluster")[database["cluster"]["name"]]["spec"]["bootstrap"]["initdb"]
    assert postgres.hostname == f"{database['cluster']['name']}-rw"
    assert (postgres.username, postgres.path[1:]) == (database["owner"], database["name"])
    assert (initdb["owner"], initdb["database"]) == (database["owner"], database["name"])
    assert {"name": "vector"} in database["extensions"]

    (log,) = [each for each in server["volumeMounts"] if config["storage"]["log"].startswith(each["mountPath"] + "/")]
    (claim,) = everywhere(
        [volume for volume in pod("hardwon")["volumes"] if volume["name"] == log["name"]], "claimName"
    )
    assert named("PersistentVolumeClaim")[claim]["spec"]["accessModes"] == ["ReadWriteMany"]


def test_every_secret_selector_and_port_leads_somewhere(secrets):
    references = list(everywhere(OBJECTS, "secretKeyRef"))
    assert references
    assert [each for each in references if each["key"] not in secrets[each["name"]]] == []
    assert secrets["hardwon-oidc"] == {"client-secret": b"a b"}
    assert not named("Secret")
    sets = named("StatefulSet")
    labels = {name: each["spec"]["template"]["metadata"]["labels"] for name, each in sets.items()}
    assert all(selector in labels.values() for selector in everywhere(OBJECTS, "matchLabels"))
    for name, each in sets.items():
        service, (container,) = named("Service")[each["spec"]["serviceName"]]["spec"], pod(name)["containers"]
        assert service["selector"] == labels[name]
        used = {*everywhere(service, "targetPort"), *everywhere(container, "port")}
        assert used == {port["name"] for port in container["ports"]}
    assert list(everywhere(pod("hardwon"), "containerPort")) == [PORT]
    assert {probe["path"] for probe in everywhere(pod("hardwon"), "httpGet")} == set(PROBES)


@pytest.mark.parametrize("name", named("StatefulSet"))
def test_pods_keep_to_pod_security(name):
    spec, context = pod(name), pod(name)["securityContext"]
    assert not list(everywhere(spec, "host(Network|PID|IPC|Path|Port)|privileged|sysctls|procMount|add"))
    assert all(volume.keys() <= SAFE_VOLUMES for volume in spec["volumes"])
    assert context["runAsNonRoot"]
    assert context["fsGroup"] == context["runAsUser"] > 0
    assert context["seccompProfile"] == {"type": "RuntimeDefault"}
    for container in (*spec["containers"], *spec.get("initContainers", ())):
        assert container["securityContext"]["allowPrivilegeEscalation"] is False
        assert container["securityContext"]["capabilities"] == {"drop": ["ALL"]}


def test_opensearch_lets_in_the_servers_user_and_only_its_own_tokens(secrets):
    folder = PurePosixPath("/usr/share/opensearch/config")
    files = {
        str(PurePosixPath(path).relative_to(folder)): text for path, text in mounted("opensearch", secrets).items()
    }
    assert set(everywhere(documents(files["opensearch.yml"]), ".*_filepath")) == {n for n in files if "tls/" in n}
    realms, users, roles, mappings = documents(
        *(files[f"opensearch-security/{name}.yml"] for name in ("config", "internal_users", "roles", "roles_mapping"))
    )
    (config,) = documents(KUBERNETES / "config.yaml")
    user = users[config["storage"]["opensearch"]["user"]]
    variable = re.fullmatch(r"\$\{envbc\.(\w+)\}", user["hash"])[1]
    given = {
        each["name"]: each.get("valueFrom")
        for name in named("StatefulSet")
        for each in next(everywhere(pod(name), "env"))
    }
    assert given[variable] == given[config["storage"]["opensearch"]["password_env"]]
    assert [role for role in roles if mappings[role].get("backend_roles") == user["backend_roles"]] == ["hardwon"]
    assert not list(everywhere(mappings, "users"))  # A token could bear the same name.
    (audience,) = everywhere(realms, "required_audience")
    assert audience != config["server"]["oidc"]["client_id"]


def test_the_server_accepts_opensearchs_certificate(secrets, tmp_path):
    for name, content in secrets["opensearch-tls"].items():
        (tmp_path / name).write_bytes(content)
    serving, trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context(cafile=tmp_path / "ca.crt")
    serving.load_cert_chain(tmp_path / "tls.crt", tmp_path / "tls.key")
    trusting.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from Python 3.13
    host = urlsplit(documents(KUBERNETES / "config.yaml")[0]["storage"]["opensearch"]["url"]).hostname
    up, down = ssl.MemoryBIO(), ssl.MemoryBIO()
    client, server = trusting.wrap_bio(down, up, server_hostname=host), serving.wrap_bio(up, down, server_side=True)
    for side in (client, server):
        with pytest.raises(ssl.SSLWantReadError):
            side.do_handshake()
    client.do_handshake()


def test_agent_managers_route_and_login_fit_its_cluster():
    cluster, secret = documents(DEPLOY / "agent-manager/postgres.yaml", DEPLOY / "agent-manager/secret.example.yaml")
    initdb, place = cluster["spec"]["bootstrap"]["initdb"], cluster["metadata"]
    assert secret["metadata"] == {"name": initdb["secret"]["name"], "namespace": place["namespace"]}
    assert secret["stringData"] == {"username": initdb["owner"]}
    with pytest.raises(ValueError, match="base64"):  # So the template cannot be applied with its placeholder.
        base64.b64decode(secret["data"]["password"], validate=True)
    route = (DEPLOY / "agent-manager/stream.conf").read_text(encoding="utf-8")
    assert f"proxy_pass {place['name']}-rw.{place['namespace']}.svc.cluster.local:5432;" in route
