results_per_search: 3
# How much of the sources each researcher reads. With a larger model, raise it to 20000 or so.
characters_per_question: 1000
