# For issues of the type `research`, which end in a report. The editor sums up each epic.
team:
  name: Inquiry
  agents:
    - { id: editor, role: master, channel: slack, target: 'env:SLACK_WEBHOOK' }
    - { id: triage, role: router }
    - id: security
      role: specialist
      domain: [security, dependencies]
      instructions: Give the file and line for each finding, and say how sure you are.
    - id: performance
      role: specialist
      domain: [performance]
      instructions: Measure before you claim, and give the command with each figure.
    - id: checker
      role: critic
      instructions: Fail a report in which any claim does not follow from the evidence that it cites.
