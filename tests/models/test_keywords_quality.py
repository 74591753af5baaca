"""The shipped keyword rankers, on model-written texts with model-labelled keywords."""

import dataclasses

import numpy as np
import pytest

import jiexi
from jiexi.bundle.hardware import Hardware
from jiexi.bundle.loading import Bundle
from jiexi_training.corpora.keywords import KeywordExample
from jiexi_training.scoring.keywords import score_keywords

TEXTS = {
    "滴灌 冬小麦 产量 水分利用效率 土壤含水量": (
        "滴灌对冬小麦产量和水分利用效率的影响\n为明确华北平原适宜的灌溉方式，设置了三个处理，连续"
        "两年测定土壤含水量和产量。结果表明，滴灌提高了冬小麦的水分利用效率，拔节以后土壤含水量的"
        "波动明显减小。研究可为当地生产提供参考。"
    ),
    "遗传算法 路径规划 移动机器人 模拟退火 栅格地图": (
        "针对移动机器人在复杂环境中容易陷入局部最优的问题，提出一种结合模拟退火的遗传算法。首先建"
        "立栅格地图，然后用改进的遗传算法求解路径规划问题。实验结果显示，该方法得到的路线更短，运"
        "行时间也有所减少。 基于遗传算法的移动机器人路径规划"
    ),
    "高血压 老年患者 护理干预 生活质量 服药依从性": (
        "护理干预对高血压老年患者生活质量的影响\n目的：观察护理干预的效果。方法：选取我院收治的高"
        "血压老年患者96例，随机分为两组，比较服药依从性和生活质量。结果：观察组的服药依从性明显"
        "高于对照组，差异有统计学意义。"
    ),
    "青岛 海水浴场 浒苔 打捞船 游客": (
        "记者昨天从有关部门了解到，青岛近海出现大面积浒苔，多个海水浴场暂停开放。工作人员介绍，青"
        "岛已经调集两百艘打捞船，打捞船每天清理浒苔上万吨。有关部门提醒游客，海水浴场恢复开放之前"
        "不要下水，游客可以留意官方发布的消息。"
    ),
    "新能源汽车 充电桩 高速公路 服务区 国庆假期": (
        "国庆假期新能源汽车充电难\n随着出行人数增加，不少车主反映高速公路的充电桩不够用，有人在服"
        "务区排队三个小时。业内人士认为，新能源汽车增长很快，服务区应当尽快增加充电桩，同时做好现"
        "场引导。"
    ),
    "扫地机器人 吸力 噪音 续航 尘盒": (
        "这台扫地机器人用了一个月，总体还算满意。吸力很大，地毯上的吸力也够，就是噪音有点大，晚上"
        "的噪音让人受不了。续航不错，扫完全屋还剩一半，续航比以前那台扫地机器人强多了。尘盒太小，"
        "每天都得倒尘盒。"
    ),
    "Redis 缓存穿透 布隆过滤器 数据库 过期时间": (
        "如何防止缓存穿透\n如果请求的键既不在 Redis 里，也不在数据库里，每次查询都会落到数"
        "据库上，这就是缓存穿透。一种办法是把空结果写入 Redis，并设置较短的过期时间。另一种"
        "办法是使用布隆过滤器，布隆过滤器能很快判断一个键是否存在。"
    ),
    "珊瑚礁 海水溫度 珊瑚白化 墾丁 共生藻": (
        "墾丁的珊瑚礁今年夏天出現大規模珊瑚白化。學者指出，海水溫度過高時，共生藻會離開珊瑚，而珊"
        "瑚的養分多半來自共生藻。如果海水溫度遲遲不降，珊瑚白化還會擴大，墾丁的珊瑚礁可能需要十年"
        "才能恢復。"
    ),
}
GOLD = [KeywordExample(text, keywords.split()) for keywords, text in TEXTS.items()]
FLOOR = 60


@pytest.mark.parametrize("model", ["zh", "zh-open"])
def test_the_ranker_finds_most_keywords_and_a_damaged_one_does_not(model):
    stages = Bundle(model).stages(Hardware(threads=1))
    assert score_keywords(jiexi.Pipeline(model, stages), GOLD)["keyword_f1"] >= FLOOR
    own = stages["keywords"]

    def shuffled(features, rows):
        return own.graphs["network"](np.random.default_rng(0).permutation(features), rows)

    stages["keywords"] = dataclasses.replace(own, graphs={"network": shuffled})
    assert score_keywords(jiexi.Pipeline(model, stages), GOLD)["keyword_f1"] < FLOOR


@pytest.mark.parametrize("model", ["zh", "zh-open"])
def test_the_stage_is_small_and_knows_what_is_common(model):
    bundle = Bundle(model)
    assert sum(path.stat().st_size for path in bundle.folder.glob("keywords.*")) < 600_000
    scores = dict(jiexi.load(model, threads=1).keywords("这是问题，那是浒苔。"))
    assert scores["浒苔"] > 2 * scores["问题"]
