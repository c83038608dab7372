"""Each template is a failure of one tool. It must sign alike on every run, and differently for another culprit."""

import random
import string

import pytest

from hardwon.signature import excerpt, sign

KUBERNETES = "bcdfghjklmnpqrstvwxz2456789"

# name: (output, two culprits). $C is the culprit; the other fields change from run to run.
FAILURES = {
    "kubectl get": ('Error from server (NotFound): deployments.apps "$C" not found', "api worker"),
    "kubectl exec": (
        'Error from server (BadRequest): container "app" in pod "api-$pod" is waiting to start: $C',
        "CreateContainerConfigError ContainerCreating",
    ),
    "kubectl unreachable": (
        "E0302 $clock.123456 $n memcache.go:265] couldn't get current server API group list: dial tcp $ip:$C: "
        "connect: connection refused\nThe connection to the server $ip:$C was refused - did you specify the right "
        "host?",
        "6443 8443",
    ),
    "kubectl pods": (
        "NAME READY STATUS RESTARTS AGE\napi-$pod 0/1 $C $n (${n}s ago) ${n}m",
        "CrashLoopBackOff OOMKilled",
    ),
    "kubectl apply": (
        'The Deployment "api" is invalid:\n* spec.template.spec.containers[0].$C: Required value',
        "image name",
    ),
    "helm template": (
        'Error: INSTALLATION FAILED: template: shop/templates/api.yaml:$n:$n: executing "shop/templates/api.yaml" '
        "at <.Values.$C>: nil pointer evaluating interface {}",
        "image.tag ingress.host",
    ),
    "helm schema": (
        "Error: values don't meet the specifications of the schema(s) in the following chart(s):\nshop:\n"
        "- $C: Invalid type. Expected: integer, given: string",
        "replicas port",
    ),
    "terraform validate": (
        '╷\n│ Error: Unsupported argument\n│ \n│   on main.tf line $n, in resource "aws_instance" "web":\n'
        '│   $n:   $C = 1\n│ \n│ An argument named "$C" is not expected here.\n╵',
        "size zone",
    ),
    "terraform apply": (
        "aws_s3_bucket.logs: Creating...\n\nError: creating S3 Bucket (logs): StatusCode: $C, RequestID: $uuid\n\n"
        '  with aws_s3_bucket.logs,\n  on main.tf line $n, in resource "aws_s3_bucket" "logs":',
        "403 409",
    ),
    "docker build": (
        "#$n [3/5] RUN make\n#$n 0.$n /bin/sh: 1: $C: not found\n"
        '#$n ERROR: process "/bin/sh -c make" did not complete successfully: exit code: 127\n------\n'
        "Dockerfile:$n\n--------------------\n  $n | >>> RUN make\n--------------------\n"
        'ERROR: failed to solve: process "/bin/sh -c make" did not complete successfully: exit code: 127',
        "gcc cmake",
    ),
    "docker run": (
        "docker: Error response from daemon: driver failed programming external connectivity on endpoint web "
        "($hash): Bind for 0.0.0.0:$C failed: port is already allocated.",
        "80 5432",
    ),
    "docker compose": ("db-1   | ready\napi-1  | KeyError: '$C'\napi-1 exited with code 1", "DB_URL REDIS_URL"),
    "systemctl": (
        "Job for $C.service failed because the control process exited with error code.\n"
        'See "systemctl status $C.service" for details.',
        "nginx redis",
    ),
    "journalctl": (
        "Mar  2 $clock web$n systemd[1]: Starting nginx.service...\n"
        'Mar  2 $clock web$n nginx[$n]: nginx: [emerg] unknown directive "$C" in /etc/nginx/nginx.conf:$n\n'
        "Mar  2 $clock web$n systemd[1]: nginx.service: Control process exited, code=exited, status=1/FAILURE\n"
        "Mar  2 $clock web$n systemd[1]: nginx.service: Failed with result 'exit-code'.\n"
        "Mar  2 $clock web$n systemd[1]: Failed to start nginx.service.",
        "brotli http3",
    ),
    "ansible task": (
        'TASK [probe] ****\nfatal: [web$n]: FAILED! => {"changed": false, "msg": "probe $hash"}\n...ignoring\n\n'
        'TASK [install] ****\nfatal: [web$n]: FAILED! => {"changed": false, "delta": "0:00:00.$n", '
        '"msg": "No package matching \'$C\' is available"}\n\nPLAY RECAP ****\n'
        "web$n : ok=$n changed=0 unreachable=0 failed=1 skipped=0",
        "ngnix dokcer",
    ),
    "ansible shell": (
        'fatal: [web$n]: FAILED! => {"changed": true, "cmd": "./migrate", "msg": "non-zero return code", "rc": 1, '
        '"start": "2026-03-02 $clock", "stderr": "table $C is locked"}',
        "users orders",
    ),
    "javac": (
        "$home/src/Cart.java:$n: error: cannot find symbol\n    $C x;\n    ^\n  symbol:   class $C\n"
        "  location: class Cart\n1 error",
        "Price Money",
    ),
    "java": (
        'Exception in thread "main" java.lang.IllegalStateException: startup failed\n'
        "\tat shop.Main.main(Main.java:$n)\n"
        "Caused by: java.lang.ClassNotFoundException: org.$C.Driver\n\tat shop.Db.open(Db.java:$n)\n\t... $n more",
        "postgresql h2",
    ),
    "maven": (
        "[INFO] BUILD FAILURE\n[INFO] Total time:  $n.1 s\n[ERROR] Failed to execute goal on project shop: "
        "Could not find artifact org.acme:$C:jar:1.0 in central -> [Help 1]\n[ERROR] \n"
        "[ERROR] To see the full stack trace of the errors, re-run Maven with the -e switch.",
        "cart money",
    ),
    "gradle": (
        "FAILURE: Build failed with an exception.\n\n* What went wrong:\n"
        "Execution failed for task ':compileJava'.\n> invalid source release: $C\n\n* Try:\n"
        "> Run with --stacktrace option to get the stack trace.\n\nBUILD FAILED in ${n}s",
        "17 21",
    ),
    "dotnet build": (
        "C:\\Users\\u$n\\shop\\Cart.cs($n,$n): error CS0246: The type or namespace name '$C' could not be found "
        "[C:\\Users\\u$n\\shop\\Shop.csproj]\n\nBuild FAILED.\n    0 Warning(s)\n    1 Error(s)",
        "Serilog Dapper",
    ),
    "dotnet run": (
        "Unhandled exception. System.InvalidOperationException: No service for type '$C'.\n"
        "   at Shop.Program.Main() in $home/Program.cs:line $n",
        "ICart IClock",
    ),
    "ruby": (
        "$home/app.rb:$n:in `require': cannot load such file -- $C (LoadError)\n\tfrom $home/app.rb:$n:in `<main>'",
        "sinatra pg",
    ),
    "rspec": (
        "Failures:\n\n  1) Cart $C\n     Failure/Error: expect(total).to eq(2)\n\n       expected: 2\n"
        "            got: 1\n     # ./spec/cart_spec.rb:$n:in `block'\n\nFinished in 0.$n seconds\n"
        "$n examples, 1 failure",
        "adds removes",
    ),
    "php": (
        'PHP Fatal error:  Uncaught Error: Class "$C" not found in $home/index.php:$n\nStack trace:\n#0 {main}',
        "Redis Imagick",
    ),
    "perl": ("Undefined subroutine &main::$C called at $home/run.pl line $n.", "load save"),
    "go build": ("# example.com/shop\n./cart.go:$n:$n: undefined: $C", "total price"),
    "go test": (
        "--- FAIL: Test$C (0.${n}s)\n    cart_test.go:$n: got 1, want 2\nFAIL\nFAIL\texample.com/shop\t0.${n}s",
        "Add Remove",
    ),
    "go panic": (
        "panic: runtime error: $C\n[signal SIGSEGV: code=0x1 addr=0x0 pc=0x4a$n]\n\ngoroutine $n [running]:\n"
        "main.main()\n\t$home/main.go:$n +0x$n\nexit status 2",
        "overflow divide",
    ),
    "cargo test": (
        "test parses ... FAILED\n\nfailures:\n\n---- parses stdout ----\n\n"
        "thread 'parses' ($n) panicked at src/lib.rs:$n:$n:\nbad $C\nnote: run with `RUST_BACKTRACE=1`\n\n"
        "test result: FAILED. $n passed; 1 failed",
        "port host",
    ),
    "rustc": (
        "error[E0308]: mismatched types\n --> src/main.rs:$n:$n\n  |\n$n |     let a: i32 = b;\n"
        "  |                  ^ expected `i32`, found `$C`\n\nerror: could not compile `shop` due to 1 previous error",
        "u8 String",
    ),
    "eslint": (
        "$home/src/cart.js\n  $n:$n  error  '$C' is not defined  no-undef\n\n✖ 1 problem (1 error, 0 warnings)",
        "total price",
    ),
    "jest": (
        "FAIL src/cart.test.js\n  ● cart › $C\n\n    expect(received).toBe(expected)\n\n    Expected: 2\n"
        "    Received: 1\n\n      at Object.<anonymous> (src/cart.test.js:$n:$n)\n\nTests: 1 failed, $n passed",
        "adds removes",
    ),
    "pytest assertion": (
        "_____ test_$C _____\n\n>       assert total() == 2\nE       assert 1 == 2\n\ntests/test_cart.py:$n: "
        "AssertionError\nFAILED tests/test_cart.py::test_$C - assert 1 == 2\n1 failed, $n passed in 0.${n}s",
        "adds removes",
    ),
    "python chain": (
        "Traceback (most recent call last):\n  File \"$home/a.py\", line $n, in load\nKeyError: '$C'\n\n"
        "The above exception was the direct cause of the following exception:\n\n"
        'Traceback (most recent call last):\n  File "$home/a.py", line $n, in main\nRuntimeError: bad settings',
        "host port",
    ),
    "git over ssh": (
        "ssh: connect to host $C port 22: Connection timed out\nfatal: Could not read from remote repository.\n\n"
        "Please make sure you have the correct access rights\nand the repository exists.",
        "git.example.org code.example.org",
    ),
    "npm install": (
        "npm error code ERESOLVE\nnpm error ERESOLVE unable to resolve dependency tree\nnpm error\n"
        "npm error While resolving: shop@1.0.0\nnpm error\nnpm error Could not resolve dependency:\n"
        'npm error peer $C@"^17" from widgets@1.0.0\nnpm error A complete log of this run can be found in: $home/a.log',
        "react vue",
    ),
    "pip conflict": (
        "ERROR: Cannot install shop because these package versions have conflicting dependencies.\n\n"
        "The conflict is caused by:\n    shop 1.0 depends on $C<2\n\nTo fix this you could try to:\n1. loosen it\n\n"
        "ERROR: ResolutionImpossible",
        "numpy click",
    ),
    "cargo manifest": ("error: failed to parse manifest at `$home/Cargo.toml`\n\nCaused by:\n  no `$C`", "name path"),
    "bare assertion": ('  File "$home/a.py", line $n, in main\n    assert $C > 0\nAssertionError', "total price"),
    "shellcheck": ("In run.sh line $n:\necho a\n     ^-- $C (info): Mind this.", "SC2086 SC2046"),
    "apt": ("Reading package lists...\nE: Unable to locate package php-$C", "pgsql mssql"),
    "mysql": ("ERROR $C (42000) at line $n: refused", "1064 1071"),
    "json log": ('{"time":"2026-03-02T${clock}Z","level":"error","trace":"$hash","msg":"$C is down"}', "redis kafka"),
    "null pointer": (
        "java.lang.NullPointerException\n\tat java.base/java.util.Objects.check(Objects.java:$n)\n"
        "\tat shop.Cart.$C(Cart.java:$n)",
        "addTax addFee",
    ),
    "index": ('  File "$home/cart.py", line $n, in $C\n    rows[0]\nIndexError: list index out of range', "tax fee"),
    "sanitizer": (
        "==$n==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000$n\nREAD of size 4\n"
        "    #0 0x55aa$n in $C $home/cart.c:$n\n==$n==ABORTING",
        "add_tax add_fee",
    ),
    "exception group": (
        "  | ExceptionGroup: jobs (1 sub-exception)\n  +-+------- 1 -------\n    | KeyError: '$C'\n    +-------",
        "sku vat",
    ),
    "same name": ("cp: cannot stat '$home/$C/.env': No such file or directory", "api web"),
    "make in a folder": (
        "make: Entering directory '$home'\nthe $C is stale\nmake: *** [Makefile:$n: all] Error 1\n"
        "make: Leaving directory '$home'",
        "schema lockfile",
    ),
    "surefire": (
        "[ERROR] Tests run: $n, Failures: 1, Errors: 0 <<< FAILURE! -- in shop.CartTest\n"
        "[ERROR] shop.CartTest.$C -- Time elapsed: 0.$n s <<< FAILURE!\njava.lang.AssertionError: expected: <true>",
        "addsTax addsFee",
    ),
    "bun": (
        "# Unhandled error between tests\nerror: Cannot find package '$C' from '$home/a.ts'\n\n"
        "TypeError: x$n is not a function\n(fail) cart > adds [0.${n}ms]\n $n pass\n 2 fail",
        "zod hono",
    ),
    "no telling word": ("the $C is empty", "inventory ledger"),
}


def run_of(template, culprit, seed):
    """One run: other numbers, another folder, another runner's prefix and other chatter around the failure."""
    chance = random.Random(seed)

    def letters(alphabet, count):
        return "".join(chance.choices(alphabet, k=count))

    text = string.Template(template).substitute(
        C=culprit,
        n=chance.randint(2, 999),
        clock=f"{chance.randint(10, 23)}:{chance.randint(10, 59)}:{chance.randint(10, 59)}",
        home=chance.choice(["/home/ana/shop", "/Users/bo/src/shop-fix", "/home/runner/work/shop/shop"]),
        hash=f"{chance.getrandbits(128):032x}",
        uuid="-".join(letters("0123456789abcdef", count) for count in (8, 4, 4, 4, 12)),
        ip=f"10.{chance.randint(0, 255)}.0.{chance.randint(1, 254)}",
        pod=f"7{letters(KUBERNETES, 9)}-{letters(KUBERNETES, 5)}",
    )
    before = [f"Fetching part {chance.getrandbits(20)}" for _ in range(chance.choice([0, 3, 400]))]
    after = chance.choice([[], ["Removing the workspace", f"Finished in {chance.randint(1, 99)}ms"]])
    prefix = chance.choice(["", "2026-03-02T09:00:00.1234567Z ", "[09:00:00] ", "\x1b[31m"])
    return chance.choice(["\n", "\r\n"]).join(prefix + line for line in [*before, *text.split("\n"), *after])


@pytest.mark.parametrize("name", FAILURES)
def test_a_failure_signs_alike_on_every_run_and_unlike_its_near_miss(name):
    template, culprits = FAILURES[name]
    signed = {
        culprit: {sign(run_of(template, culprit, seed), exit_code=1)[:2] for seed in range(8)}
        for culprit in culprits.split()
    }
    for culprit, results in signed.items():
        assert len(results) == 1, results
        assert culprit in next(iter(results))[1]
    first, second = signed.values()
    assert first.pop()[0] != second.pop()[0]


@pytest.mark.parametrize("name", [name for name in FAILURES if name not in ("perl", "no telling word")])
def test_a_failure_signs_the_same_without_an_exit_code_and_from_its_excerpt(name):
    template, culprits = FAILURES[name]
    for seed in range(4):
        text = run_of(template, culprits.split()[0], seed)
        expected = sign(text, exit_code=1).signature
        assert sign(text).signature == expected
        assert sign(text, "./run 2>&1 | tail -500", 0).signature == expected
        assert sign(excerpt(text)).signature == expected
