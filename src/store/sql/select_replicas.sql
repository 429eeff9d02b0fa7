SELECT id FROM replicas
