from weka_hnb.cli import main

if __name__ == "__main__":
    main(prog_name="python -m weka_hnb")
