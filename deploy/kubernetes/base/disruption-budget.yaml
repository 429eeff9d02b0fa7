# Not minAvailable, which with one replica would stop a node from ever being drained.
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: skillwatch
spec:
  maxUnavailable: 1
  selector:
    matchLabels: { app.kubernetes.io/name: skillwatch }
