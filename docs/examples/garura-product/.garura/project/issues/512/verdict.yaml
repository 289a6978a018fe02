authored_by: quality-auditor
verdict: PASS
