title: "합"
timeLimitMs: 1000
memoryLimitMb: 128
isSpecialJudge: false
outputOnly: false
codes:
  correct_a.py: pypy3
