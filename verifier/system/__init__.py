"""What ruleproof takes from the computer that it runs on. Nothing here knows of games.

memory      how much a job may use, and the monitor that holds it to that
programs    running another program, such as the C compiler, so that it can be stopped
cache       the one folder in which results are kept from run to run
"""
