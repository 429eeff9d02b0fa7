INSERT INTO rollups (monitor, day, up_ms, down_ms, latency)
VALUES ('scripted', 1, 86000000, 400000, '{"run":[120,480]}');
INSERT INTO measures (monitor, latest, day, histograms)
VALUES ('scripted', '{"timings":{"run":120},"cls":null,"certificates":[]}', 1, '{"run":{"98":1}}');
INSERT INTO certificate_notices (host, expires_at, stage, queue)
VALUES ('shop.example', 4102444800000, 1209600, 'mail owner@example.com');
