apiVersion: v1
kind: Service
metadata:
  name: skillwatch
spec:
  ports:
    - { name: http, port: 7700, targetPort: http }
