# vLLM with a trained gate adapter, on one NVIDIA GPU. See docs/training.md. This manifest has not been run on a cluster.
#
#   kubectl create secret generic vllm --from-literal=api-key="$(openssl rand -hex 24)"
#   kubectl apply -f deploy/vllm.yaml
#   kubectl cp ADAPTER "$(kubectl get pod -l app.kubernetes.io/name=vllm -o jsonpath='{.items[0].metadata.name}')":/models/gate -c adapter
#
# Then set llm.url to http://vllm:8000/v1, llm.model to "gate", and llm.api_key_env to a variable that holds the key.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: vllm-models
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 30Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: vllm
spec:
  replicas: 1
  strategy:
    type: Recreate  # The old pod holds the GPU and the volume.
  selector:
    matchLabels:
      app.kubernetes.io/name: vllm
  template:
    metadata:
      labels:
        app.kubernetes.io/name: vllm
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false  # Kubernetes would set VLLM_PORT to a URL, which vLLM reads as its own setting.
      initContainers:
        # vLLM exits if an adapter is missing, so the pod waits here until one has been copied in.
        - name: adapter
          image: busybox:1.37
          command: [sh, -c, "until [ -f /models/gate/adapter_model.safetensors ]; do sleep 5; done; sleep 10"]
          volumeMounts:
            - {name: models, mountPath: /models}
      containers:
        - name: vllm
          image: vllm/vllm-openai:v0.35.0
          command: [vllm, serve]
          args:
            - Qwen/Qwen2.5-3B-Instruct  # The model that the adapter was trained on.
            - --enable-lora
            - --lora-modules=gate=/models/gate
            - --max-lora-rank=16
            - --max-model-len=16384
          env:
            - {name: HF_HOME, value: /models/hub}
            - {name: VLLM_NO_USAGE_STATS, value: "1"}
            - name: VLLM_API_KEY
              valueFrom:
                secretKeyRef: {name: vllm, key: api-key}
          ports:
            - {name: http, containerPort: 8000}
          startupProbe:
            httpGet: {path: /health, port: http}
            periodSeconds: 10
            failureThreshold: 120
          readinessProbe:
            httpGet: {path: /health, port: http}
          resources:
            requests: {cpu: "2", memory: 12Gi}
            limits: {memory: 24Gi, nvidia.com/gpu: 1}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: models, mountPath: /models}
            - {name: shared-memory, mountPath: /dev/shm}
      volumes:
        - name: models
          persistentVolumeClaim: {claimName: vllm-models}
        - name: shared-memory
          emptyDir: {medium: Memory, sizeLimit: 2Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: vllm
spec:
  selector:
    app.kubernetes.io/name: vllm
  ports:
    - {name: http, port: 8000, targetPort: http}
