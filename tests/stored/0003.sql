INSERT INTO run_files (run, name, content) SELECT id, '0.jpg', screenshot FROM runs;
INSERT INTO heals (id, monitor, skill, started_at, replica, data)
VALUES ('20261226T064000-00000001', 'scripted', 'scripted', 1798267200000, NULL, '{"id":"20261226T064000-00000001","kind":"heal","monitor":"scripted","skill":"scripted","goal":"","run":null,"started_at":"2026-12-26T06:40:00Z","status":"unhealed","reason":"the site is failing","diff":null,"location":null,"tries":[],"duration_ms":5}');
