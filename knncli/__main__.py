from knncli.cli import main

main()
