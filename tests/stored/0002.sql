INSERT INTO replicas (id, expires_at, head, fetched_at) VALUES ('00000000000000aa', 1, NULL, NULL);
INSERT INTO leases (name, replica) VALUES ('healing', '00000000000000aa');
INSERT INTO sessions (name, data) VALUES ('account', '{"cookies":[],"storage":{}}');
