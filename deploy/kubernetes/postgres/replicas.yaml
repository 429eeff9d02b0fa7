apiVersion: apps/v1
kind: Deployment
metadata:
  name: skillwatch
spec:
  replicas: 3
  strategy: { type: RollingUpdate }
  template:
    spec:
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: { app.kubernetes.io/name: skillwatch }
      volumes:
        - name: state
          persistentVolumeClaim: null
          emptyDir: { sizeLimit: 2Gi }
