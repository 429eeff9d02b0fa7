INSERT INTO suggestions (id, monitor, skill, site, skill_version, made_at, data, picture)
VALUES ($1, $2, $3, $4, $5, $6, $7, $8)
ON CONFLICT (id, monitor, skill, site) DO UPDATE
SET skill_version = excluded.skill_version, made_at = excluded.made_at, data = excluded.data,
    picture = excluded.picture
