UPDATE runs SET warnings = 1 WHERE status = 'passed';
