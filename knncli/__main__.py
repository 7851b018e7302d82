from knncli.cli.main import main

main()
