# A StatefulSet, so that each replica keeps its home, and with it its writer id, from one start to the next.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: hardwon
spec:
  replicas: 2
  serviceName: hardwon
  selector:
    matchLabels: {app.kubernetes.io/name: hardwon}
  template:
    metadata:
      labels: {app.kubernetes.io/name: hardwon}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: hardwon}
      containers:
        - name: server
          image: hardwon
          env:
            - name: POSTGRES_PASSWORD
              valueFrom:
                secretKeyRef: {name: hardwon-db-app, key: password}
            - name: OPENSEARCH_PASSWORD
              valueFrom:
                secretKeyRef: {name: opensearch-login, key: password}
            - name: OIDC_CLIENT_SECRET
              valueFrom:
                secretKeyRef: {name: hardwon-oidc, key: client-secret}
          ports:
            - {name: http, containerPort: 8377}
          startupProbe:  # The first start builds the indexes from the log before it listens.
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 720
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 5
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: home, mountPath: /var/lib/hardwon}
            - {name: config, mountPath: /var/lib/hardwon/config.yaml, subPath: config.yaml, readOnly: true}
            - {name: log, mountPath: /shared}
            - {name: postgres-ca, mountPath: /etc/hardwon/postgres, readOnly: true}
            - {name: opensearch-ca, mountPath: /etc/hardwon/opensearch, readOnly: true}
            - {name: scratch, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: hardwon}
        - name: log
          persistentVolumeClaim: {claimName: hardwon-log}
        - name: postgres-ca
          secret:
            secretName: hardwon-db-ca
            items: [{key: ca.crt, path: ca.crt}]  # Without the private key beside it.
        - name: opensearch-ca
          secret:
            secretName: opensearch-tls
            items: [{key: ca.crt, path: ca.crt}]
        - name: scratch
          emptyDir: {}
  volumeClaimTemplates:
    - metadata:
        name: home
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
# The only truth, and the one volume to back up.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: hardwon-log
spec:
  accessModes: [ReadWriteMany]
  # storageClassName: one that can be shared, if the default class cannot
  resources:
    requests: {storage: 20Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: hardwon
spec:
  selector: {app.kubernetes.io/name: hardwon}
  ports:
    - {name: http, port: 8377, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: hardwon
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: hardwon}
