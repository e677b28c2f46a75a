from movie_retrieval.cli import main

main()
