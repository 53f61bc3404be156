import pytest

from voxdecode.errors import InputError
from voxdecode.inputs.atlas_names import parcel_names, read_names

NAMES = {1: "Left V1", 2: "area 4", 3: "Insula"}
TABLES = {
    "dseg.tsv": "index\tabbreviation\tname\n1\tV\tLeft V1\n2\tM\tarea 4\n3\tI\tInsula\n",
    "reordered.csv": "\ufeffName;ROI ID\r\nInsula;3\r\nLeft V1;1\r\narea 4;2\r\n",
    "pandas.csv": ",id,label\n0,1.0,Left V1\n1,2.0,area 4\n2,3.0,Insula\n",
    "freesurfer.txt": "#No. Label Name: R G B A\n\n0  Unknown  0 0 0 0\n1  Left V1  3 2 1 0\n"
    "2  area 4  1 1 9 0\n3  Insula  2 3 9 0\n",
    "fsl.lut": "1 0.1 0.2 0.3 Left V1\n2 0.1 0.2 0.3 area 4\n3 1 0 0.5 Insula\n",
    "itksnap.txt": '0 0 0 0 0 0 0 "Clear Label"\n1 9 9 9 1 1 1 "Left V1"\n'
    '2 9 9 9 1 1 1 "area 4"\n3 9 9 9 1 1 1 "Insula"\n',
    "workbench.txt": "Left V1\n1 9 9 9 255\narea 4\n2 9 9 9 255\nInsula\n3 9 9 9 255\n",
    "mricron.txt": "1 Left V1\n2 area 4\n3 Insula\n",
    "list.txt": "Background\nLeft\u00a0V1\narea 4\nInsula\n",
    "fsl.xml": "<atlas><header><type>Probabilistic</type></header><data>"
    '<label index="0">Left V1</label><label index="1">area 4</label>'
    '<label index="2">Insula</label></data></atlas>',
}


@pytest.mark.parametrize("name", TABLES)
def test_each_kind_of_table_gives_the_same_names(tmp_path, name):
    (tmp_path / name).write_bytes(TABLES[name].encode())
    assert read_names(tmp_path / name, [1, 2, 3]) == NAMES


def test_the_column_of_numbers_is_the_one_that_the_image_holds(tmp_path):
    (tmp_path / "aal.txt").write_text("1 Precentral_L 2001\n2 Precentral_R 2002\n")
    assert read_names(tmp_path / "aal.txt", [2001, 2002])[2002] == "Precentral_R"
    assert read_names(tmp_path / "aal.txt", [1, 2])[2] == "Precentral_R"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("index,name\n0,a\n1,b\n2,c\n", "from 0"),
        ("index,name\n11,a\n12,b\n13,c\n", "names 0 of"),
        ("index,name\n1,a\n2,b\n2,c\n3,d\n", "both 'b' and 'c'"),
        ("a\nb\n", "2 names without numbers"),
        ("", "0 names"),
        ("index,color\n1,#ff0000\n2,#00ff00\n3,#0000ff\n", "a column of names"),
        ("1,5\n2,6\n3,7\n", "a column of names"),
    ],
)
def test_a_table_that_would_misname_parcels_is_refused(tmp_path, text, cause):
    (tmp_path / "names.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_names(tmp_path / "names.csv", [1, 2, 3])


def test_parcels_never_share_a_name():
    assert parcel_names([1, 2, 7], {1: "V1", 2: "v1"}) == ["V1 (1)", "v1 (2)", "7"]
