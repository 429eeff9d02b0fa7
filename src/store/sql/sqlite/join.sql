INSERT INTO replicas (id) VALUES ($1)
