INSERT INTO suggestions (id, monitor, skill, site, skill_version, made_at, data, picture)
VALUES ('5f0c1e2d', '', 'scripted', 'http://127.0.0.1:42317 en-US', '0000000000000000', 1798267200000, '{"id":"5f0c1e2d","patches":[],"questions":[],"earlier":[]}', X'89504e47');
