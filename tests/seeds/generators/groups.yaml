solution: /submissions/accepted/a.py
random_salt: salt
generators:
  both: [make.py, other.py]
data:
  sample:
    data:
      - '': {in: "1", in.download: {link: in}, match: "^1$"}
  secret:
    test_group.yaml:
      output_validator_args: [float_tolerance, "1e-2"]
    include: [sample]
    data:
      - small:
          data:
            - random: {generate: 'make.py {seed:1} {count}', count: -1..=2, retries: 3}
            - copied: {copy: manual, yaml: {hint: "look"}}
      - large: both 10 {name}
  invalid_input:
    data:
      low: {in: "0"}
