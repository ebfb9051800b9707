from clustevo.cli import main

main(prog_name="clustevo")
