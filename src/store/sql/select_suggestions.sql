SELECT monitor, skill, site, skill_version, data FROM suggestions WHERE id = $1 ORDER BY made_at DESC
