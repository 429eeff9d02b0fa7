apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: skillwatch
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: { storage: 10Gi }
