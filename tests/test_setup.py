import shutil

from helpers import ROOT, run


def test_without_apt_setup_names_what_is_missing_and_gives_the_conda_line(tmp_path):
    for program in ["bash", "dirname", "grep", "head", "sed", "sort"]:
        (tmp_path / program).symlink_to(shutil.which(program))
    message = run(tmp_path / "bash", ROOT / "scripts/setup.sh", "demo", env={"PATH": str(tmp_path)}, fails=True)
    assert all(word in message for word in ["bowtie2", "diamond-aligner", "openjdk", "conda create"])
