SELECT DISTINCT monitor FROM suggestions WHERE monitor <> ''
