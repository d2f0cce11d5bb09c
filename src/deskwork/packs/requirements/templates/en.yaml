write_in: Write in English.
title: Specification
nothing_asked: No requirement was found in the request.
kinds: {feature: Features, quality: Qualities, constraint: Constraints, budget: Budget, deadline: Deadline}
requirement: Requirement
quote: The client's words
to_ask: Questions for the client
not_covered: Said, but in no requirement
questions:
  feature: What should it do?
  budget: What is the budget?
  deadline: By when is it needed?
  vague: "{id}: how would you measure “{found}”?"
  figure: "{id}: is {found} right? It is not in the sentence quoted."
  no_source: "Is this wanted? It was not found in the request: {text}"
