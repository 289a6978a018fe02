pass: true
