# A Dask scheduler and its workers. docs/cluster.md says how to use it, and what has been tested.
# Put your own image, built from deploy/Dockerfile, in both places.
apiVersion: apps/v1
kind: Deployment
metadata: { name: vpoker-scheduler }
spec:
  replicas: 1
  strategy: { type: Recreate }
  selector: { matchLabels: { app: vpoker, role: scheduler } }
  template:
    metadata: { labels: { app: vpoker, role: scheduler } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: scheduler
          image: your-registry/video-poker-pipeline
          command: [dask, scheduler, --host, 0.0.0.0, --port, "8786", --no-dashboard, --dashboard-address, "127.0.0.1:0"]
          resources: { requests: { cpu: "1", memory: 1Gi }, limits: { memory: 2Gi } }
          readinessProbe: { tcpSocket: { port: 8786 } }
---
apiVersion: v1
kind: Service
metadata: { name: vpoker-scheduler }
spec:
  selector: { app: vpoker, role: scheduler }
  ports: [{ port: 8786 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: vpoker-worker }
spec:
  replicas: 2
  selector: { matchLabels: { app: vpoker, role: worker } }
  template:
    metadata: { labels: { app: vpoker, role: worker } }
    spec:
      automountServiceAccountToken: false
      containers:
        - name: worker
          image: your-registry/video-poker-pipeline
          command: [dask, worker, "tcp://vpoker-scheduler:8786", --nthreads, "1", --memory-limit, 3GiB]
          args: [--no-dashboard, --dashboard-address, "127.0.0.1:0"]
          resources: { requests: { cpu: "1", memory: 3Gi }, limits: { memory: 3Gi } }
---
# Whoever reaches a Dask scheduler or worker can run code on it, so only pods labelled app=vpoker may.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: { name: vpoker }
spec:
  podSelector: { matchLabels: { app: vpoker } }
  policyTypes: [Ingress]
  ingress: [{ from: [{ podSelector: { matchLabels: { app: vpoker } } }] }]
