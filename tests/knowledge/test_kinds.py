import pyarrow as pa
import pytest

from knowledge.linking.kinds import infer_kinds


@pytest.mark.parametrize(
    ("clues", "kind"),
    [
        ({"stated": "Brand", "description": "《云》是一首歌"}, "brand"),
        ({"stated": '"Human"'}, "person"),
        ({"sense": "某歌手演唱歌曲"}, "work"),
        ({"description": "《晚风》是某乐队演唱的一首歌。"}, "work"),
        ({"description": "高远，男，1970年生。"}, "person"),
        ({"description": "青石村位于某省东部。"}, "place"),
        ({"description": "宽敞，汉语词语，指地方大。"}, "filler"),
        ({"description": "云栖鹿是一位演员创办的女装品牌，灵感来自电影。"}, "brand"),
        ({"description": "主打通勤的女装品牌"}, "brand"),
        ({"description": "一种轻薄的面料，夏天穿。"}, "material"),
        ({"description": "一款用游戏手柄操控的扫地机，适合养猫的家庭。"}, None),
        ({"description": "放在玄关的小凳，位于门边正好坐下。"}, None),
        ({"hints": "生活 出生地="}, "person"),
        ({}, None),
    ],
)
def test_infer_kinds(clues, kind):
    columns = [pa.array([clues.get(name)], pa.string()) for name in ("stated", "sense", "description", "hints")]
    assert infer_kinds(*columns).to_pylist() == [kind]
