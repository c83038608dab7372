#!/usr/bin/env bash
# Prints the Secrets that the manifests name, with a new password and a new certificate for OpenSearch:
#
#   deploy/kubernetes/secrets.sh < FILE_WITH_THE_OIDC_CLIENT_SECRET | kubectl create -n hardwon -f -
set -euo pipefail
[ ! -t 0 ] || echo "The OIDC client's secret:" >&2
read -rs client_secret || true
[ -n "$client_secret" ] || { echo "Give the OIDC client's secret on standard input." >&2 && exit 1; }

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
printf %s "$client_secret" > client-secret
printf %s "$(openssl rand -hex 24)" > password

# An authority that signs this one certificate. Its key is not kept.
certificate() { openssl req -x509 -newkey rsa:2048 -nodes -days 3650 "$@" 2> errors || { cat errors >&2 && exit 1; }; }
certificate -subj /CN=hardwon-ca -keyout ca.key -out ca.crt -addext keyUsage=critical,keyCertSign
certificate -subj /CN=opensearch -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
    -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth,clientAuth \
    -addext subjectAltName=DNS:opensearch,DNS:localhost

secret() {
    printf -- '---\napiVersion: v1\nkind: Secret\nmetadata:\n  name: %s\ndata:\n' "$1"
    for file in "${@:2}"; do printf '  %s: "%s"\n' "$file" "$(openssl base64 -A -in "$file")"; done
}
secret hardwon-oidc client-secret
secret opensearch-login password
secret opensearch-tls ca.crt tls.crt tls.key
