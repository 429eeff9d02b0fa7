DELETE FROM replicas
