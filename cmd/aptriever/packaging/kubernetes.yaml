# Three nodes that share a bucket. Set the image and APTRIEVER_SHARED_STORE, then:
#   kubectl create secret generic aptriever-bucket --from-literal=AWS_ACCESS_KEY_ID=... --from-literal=AWS_SECRET_ACCESS_KEY=...
#   kubectl apply -f kubernetes.yaml
# Pods reach it as http://aptriever:3143. It needs Kubernetes 1.30.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aptriever
spec:
  replicas: 3
  selector:
    matchLabels:
      app.kubernetes.io/name: aptriever
  template:
    metadata:
      labels:
        app.kubernetes.io/name: aptriever
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false # They would look like settings: APTRIEVER_PORT.
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: aptriever
      containers:
        - name: aptriever
          image: registry.example/aptriever:latest # built from the Containerfile
          env:
            - name: APTRIEVER_SHARED_STORE
              value: s3://apt-cache/aptriever?region=eu-west-1
            - name: APTRIEVER_CACHE_MAX_BYTES
              value: 20GB
          envFrom:
            - secretRef:
                name: aptriever-bucket
          ports:
            - name: http
              containerPort: 3143
          readinessProbe:
            httpGet:
              path: /healthz
              port: http
          livenessProbe: # Slow to act: /healthz also fails on a full disk, which a restart seldom cures.
            httpGet:
              path: /healthz
              port: http
            periodSeconds: 30
            timeoutSeconds: 5
            failureThreshold: 10
          lifecycle:
            preStop: # The Service goes on sending clients for a moment.
              sleep:
                seconds: 5
          resources:
            requests:
              cpu: 250m
              memory: 256Mi
              ephemeral-storage: 25Gi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: data
              mountPath: /data
      volumes:
        - name: data
          emptyDir: {} # A new pod fills its cache from the bucket.
---
apiVersion: v1
kind: Service
metadata:
  name: aptriever
spec:
  selector:
    app.kubernetes.io/name: aptriever
  sessionAffinity: ClientIP
  ports:
    - name: http
      port: 3143
      targetPort: http
