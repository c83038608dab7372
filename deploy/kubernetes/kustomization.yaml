# Replicas of the server on CloudNativePG and OpenSearch. See docs/deployment.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hardwon
resources:
  - namespace.yaml
  - postgres.yaml
  - opensearch.yaml
  - server.yaml
images:
  - name: hardwon
    newName: registry.example.com/hardwon  # Where you pushed the image.
    newTag: 0.2.0
# A generated name changes with the content, so applying an edit restarts the pods.
configMapGenerator:
  - name: hardwon
    files: [config.yaml]
  - name: opensearch
    files:
      - opensearch/opensearch.yml
      - opensearch/config.yml
      - opensearch/internal_users.yml
      - opensearch/roles.yml
      - opensearch/roles_mapping.yml
