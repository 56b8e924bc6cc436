"""Which words are classifiers. The lists are model-listed, from CC-CEDICT and the corpora."""

# ruff: noqa: SIM905

import re
from collections import Counter
from collections.abc import Iterable

from lexchoice.classifiers.sentences import NUMERALS

NOMINAL = frozenset(
    "个 位 名 只 条 张 把 本 件 种 类 样 家 项 批 群 帮 伙 对 双 副 套 份 部 台 辆 架 艘 座 栋 幢 "
    "间 所 处 块 片 段 节 截 根 支 枝 杆 柄 棵 株 朵 束 簇 丛 颗 粒 滴 枚 面 扇 堵 顶 盏 幅 帧 封 "
    "篇 首 句 则 册 卷 页 行 章 集 辑 版 期 届 任 代 场 局 盘 轮 出 幕 曲 门 堂 课 道 笔 宗 桩 起 "
    "例 款 匹 头 口 尾 峰 羽 窝 胎 户 员 级 等 层 重 排 列 队 组 班 串 堆 叠 摞 沓 捆 包 袋 盒 箱 "
    "瓶 罐 桶 杯 碗 壶 盆 锅 盅 勺 瓢 筐 篓 篮 缸 坛 车 桌 床 席 身 脸 手 肚子 腔 股 缕 丝 线 团 "
    "滩 摊 汪 泓 抹 撮 捧 瓣 锭 炷 剂 服 帖 味 餐 顿 尊 具 挺 发 管 孔 眼 领 袭 挂 担 驾 茬 拨 "
    "派 方 纸 票 注 扎 听 打 爿 绺 阕 通 路 站 程 步 招 记 圈 环 点 点儿 系列".split()
)
MEASURES = frozenset(
    "元 角 毛 分 成 美元 美分 欧元 日元 港元 韩元 加元 澳元 英镑 镑 便士 法郎 马克 卢布 里拉 比索 "
    "米 厘米 毫米 微米 纳米 千米 公里 公分 公尺 里 丈 尺 寸 英里 英尺 英寸 海里 光年 码 平方米 "
    "平方公里 平方千米 平方英里 亩 公顷 顷 立方米 升 毫升 加仑 斗 吨 公斤 千克 克 毫克 斤 两 磅 "
    "盎司 瓦 千瓦 千瓦时 千伏 摄氏度".split()
)
TIME = frozenset("年 天 夜 宿 周 季 载 岁 秒 小时 分钟 秒钟 刻 周年 周岁 辈子".split())
VERBAL = frozenset("次 遍 趟 回 下 番 遭 度 声 眼 阵 脚 拳 刀 枪 人次 架次 场次 台次 辆次".split())
NOT_NOMINAL = TIME | VERBAL | {"些", "倍", "点儿"}
CLASSIFIERS = NOMINAL | MEASURES | NOT_NOMINAL
GENERAL = "个"
# Some corpora tag these as classifiers, though they name a date rather than count anything.
DATES = frozenset("月 日 号 时 年度 年代 世纪".split())
MIN_TAG_COUNT = 5  # for a word that is not listed here
YEAR = re.compile("[0-9０-９零〇○一二三四五六七八九]{4} ?$")
# 第七条 opening a line, or 第七条规定: the number of a provision, which counts nothing after it.
PROVISION = re.compile(
    rf"^\W*第[{NUMERALS}]+[条章节款编]|第[{NUMERALS}]+[条章节款项](?=之?规定|所列|第[{NUMERALS}])"
)


def build_inventory(tagged_words: Iterable[str]) -> frozenset[str]:
    """`CLASSIFIERS`, and the words that a corpus often tags as classifiers, except dates, symbols
    such as ℃ and reduplications such as 种种."""
    frequent = {word for word, count in Counter(tagged_words).items() if count >= MIN_TAG_COUNT}
    return CLASSIFIERS | {w for w in frequent - DATES if re.fullmatch(r"(?!(.)\1$)[一-鿿]+", w)}


def is_year(text: str, start: int, end: int) -> bool:
    return text[start:end] == "年" and bool(YEAR.search(text, max(start - 5, 0), start))
